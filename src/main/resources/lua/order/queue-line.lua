-- A key's line at an ordered queue: the fingerprints of its unfinished messages, in the order of their arrival. Each
-- has an entry that holds the message. Only the first is in the queue's turns, unless it is dead and blocks the line.

-- include: order/blocks

local function isWaiting(fingerprint)
  return redis.call('EXISTS', keys.waiting(fingerprint)) == 1
end

-- Takes the fingerprint, the queue, the size that it counts, and the other fields of the entry.
local function addEntry(fingerprint, queue, size, ...)
  redis.call('HSET', keys.waiting(fingerprint), 'queue', queue, 'size', size, ...)
  addToTotal('messages', queue, 1)
  addToTotal('bytes', queue, size)
end

-- Puts it at the end of its line. One that fills a gap has a place, and goes before those with a later one.
-- Says whether it is at the end, behind another.
local function enterLine(fingerprint, line, queue, place)
  local list = keys.queueLine(line, queue)
  local function placeOf(other)
    return tonumber(redis.call('HGET', keys.waiting(other), 'place'))
  end
  local last = redis.call('LINDEX', list, -1)
  place = tonumber(place)
  if last and place and (placeOf(last) or math.huge) > place then
    for index = 0, redis.call('LLEN', list) - 1 do
      local other = redis.call('LINDEX', list, index)
      if (placeOf(other) or 0) > place then
        if index == 0 then
          redis.call('ZREM', keys.turns(queue), other)
          redis.call('HDEL', keys.waiting(other), 'gap')
          redis.call('ZADD', keys.turns(queue), nowText, fingerprint)
        end
        redis.call('LINSERT', list, 'BEFORE', other, fingerprint)
        return false
      end
    end
  end
  if not last then
    redis.call('ZADD', keys.turns(queue), nowText, fingerprint)
  end
  return redis.call('RPUSH', list, fingerprint) > 1
end

-- Only the instance that has taken a turn may end it.
local function hasTurn(fingerprint, owner)
  return redis.call('HGET', keys.waiting(fingerprint), 'owner') == owner
end

-- Lets any instance take the message's turn from this time on, if it is the first of its line.
local function offerTurn(fingerprint, time)
  local line, queue = unpack(redis.call('HMGET', keys.waiting(fingerprint), 'line', 'queue'))
  redis.call('HDEL', keys.waiting(fingerprint), 'owner')
  if redis.call('LINDEX', keys.queueLine(line, queue), 0) == fingerprint then
    unblock(fingerprint)
    redis.call('ZADD', keys.turns(queue), time, fingerprint)
  end
end

-- Takes the turn away from a line whose first message is dead. Further arguments are further fields of its block.
local function blockQueueLine(fingerprint, ...)
  local queue, line, exchange, orderingKey, shownId =
    unpack(redis.call('HMGET', keys.waiting(fingerprint), 'queue', 'line', 'exchange', 'orderingKey', 'shownId'))
  redis.call('ZREM', keys.turns(queue), fingerprint)
  redis.call('HDEL', keys.waiting(fingerprint), 'owner')
  block(fingerprint, queue, 'line', line, 'exchange', exchange, 'orderingKey', orderingKey, 'id', shownId, ...)
end

local function replayInLine(fingerprint, generation)
  redis.call('HSET', keys.waiting(fingerprint), 'attempts', 0, 'generation', generation)
  offerTurn(fingerprint, nowText)
end

-- Drops the message, if a line has it, and gives the turn to the next.
local function leaveQueueLine(fingerprint)
  local line, queue, size = unpack(redis.call('HMGET', keys.waiting(fingerprint), 'line', 'queue', 'size'))
  if not line then
    return
  end
  local list = keys.queueLine(line, queue)
  local first, second = unpack(redis.call('LRANGE', list, 0, 1))
  redis.call('LREM', list, 1, fingerprint)
  redis.call('DEL', keys.waiting(fingerprint))
  addToTotal('messages', queue, -1)
  addToTotal('bytes', queue, 0 - size)
  if first == fingerprint then
    if redis.call('ZREM', keys.turns(queue), fingerprint) == 0 then
      unblock(fingerprint)
    end
    if second then
      redis.call('ZADD', keys.turns(queue), nowText, second)
    end
  end
end
