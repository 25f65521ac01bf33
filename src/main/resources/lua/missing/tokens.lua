-- The field `watch` of a record names the queues that have yet to finish with its message, each by a token of 11
-- characters: 8 of the SHA-1 of the queue's name (its tag), 2 for the message's priority, and 'o' while the message has
-- yet to join its key's line at an ordered queue, or else 'p'. Tag and priority are a lane, which is first in, first out.

local TOKEN, TOKEN_LENGTH = '((........)..)(.)', 11 -- gives lane, tag and kind

-- How many queues a new message waits for. Those of other instances are known only by their tokens.
local function awaitedBy(ownQueues, watch)
  return #watch > ownQueues * TOKEN_LENGTH and string.format('%d', #watch / TOKEN_LENGTH) or ownQueues
end

local tags = {}
local function tagOf(queue)
  tags[queue] = tags[queue] or redis.sha1hex(queue):sub(1, 8)
  return tags[queue]
end
