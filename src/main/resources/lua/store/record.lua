-- The timeline and the expiry of a message's record.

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

-- Starts the retention if neither the outbox nor any queue has work left for the message.
local function expireIfFinished(record)
  local unfinished = redis.call('HMGET', record, 'since', 'open')
  if not unfinished[1] and not unfinished[2] then
    redis.call('PEXPIRE', record, retention)
  end
end
