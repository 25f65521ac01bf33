-- The timeline and the expiry of a message's record.

local FIRST_EVENTS, LAST_EVENTS = 10, 40

-- Appends {time, event, attempt, queue, error}. A long timeline keeps its start and its end.
local function addEvent(record, ...)
  local count = redis.call('HINCRBY', record, 'events', 1)
  redis.call('HSET', record, 't' .. count, cjson.encode({ now, ... }))
  if count > FIRST_EVENTS + LAST_EVENTS then
    redis.call('HDEL', record, 't' .. (count - LAST_EVENTS))
  end
end

-- Starts the retention if neither the outbox nor any queue has work left for the message.
local function expireIfFinished(record)
  local unfinished = redis.call('HMGET', record, 'since', 'open')
  if not unfinished[1] and not unfinished[2] then
    redis.call('PEXPIRE', record, retention)
  end
end
