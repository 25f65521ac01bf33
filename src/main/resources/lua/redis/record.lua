-- The timeline and the expiry of a message's record.

-- include: order/listing

local FIRST_EVENTS, LAST_EVENTS = 10, 40

-- The JSON array [time, name, attempt, queue, error].
local function event(...)
  return '[' .. nowText .. ',' .. cjson.encode({ ... }):sub(2)
end

-- The fields that append an event to this many. A long timeline keeps its start and its end.
local function eventFields(record, events, added)
  local count = (events or 0) + 1
  if count > FIRST_EVENTS + LAST_EVENTS then
    redis.call('HDEL', record, 't' .. (count - LAST_EVENTS))
  end
  count = string.format('%d', count)
  return 'events', count, 't' .. count, added
end

local function addEvent(record, ...)
  redis.call('HSET', record, eventFields(record, redis.call('HGET', record, 'events'), event(...)))
end

-- Starts the retention of a record that nothing is working on. `awaited` counts the queues that have yet
-- to finish with the message. Their wait has an end too, since a queue may never be consumed again.
-- A message with an ordering key has a `line`.
local LONGEST_WAIT = 30 * 24 * 3600000
local function expire(record, awaited, line)
  if line and not awaited then
    listAsFinished(record, line)
  end
  redis.call('PEXPIRE', record, awaited and string.format('%d', retention + LONGEST_WAIT) or retention)
end
