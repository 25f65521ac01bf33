-- A key's gaps at an ordered queue: the ids that are confirmed and have yet to join its line, by their place. A message
-- behind a gap gets no turn, and its entry has the field `gap`. So none passes one that the broker has lost.

-- include: order/blocks
-- include: missing/tokens

local function firstGap(line, queue)
  while true do
    local id, place = unpack(redis.call('ZRANGE', keys.gaps(line, tagOf(queue)), 0, 0, 'WITHSCORES'))
    if not id or redis.call('EXISTS', keys.record(id)) == 1 then
      return id, tonumber(place)
    end
    redis.call('ZREM', keys.gaps(line, tagOf(queue)), id)
  end
end

-- Lists the key as blocked while its first gap is a dead letter.
local function showGap(line, queue)
  local name, id = line .. tagOf(queue), firstGap(line, queue)
  local letter, exchange, orderingKey
  if id then
    letter, exchange, orderingKey = unpack(redis.call('HMGET', keys.record(id), 'l:' .. queue, 'exchange', 'orderingKey'))
  end
  if redis.call('HGET', keys.block(name), 'letter') ~= (letter or false) then
    unblock(name)
    if letter then
      block(name, queue, 'line', line, 'exchange', exchange, 'orderingKey', orderingKey, 'id', id, 'letter', letter, 'gap', 1)
      addToTotal('gaps', queue, 1)
    end
  end
end

local function closeGap(line, queue, id)
  if redis.call('ZREM', keys.gaps(line, tagOf(queue)), id) == 1 then
    showGap(line, queue)
    local first = redis.call('LINDEX', keys.queueLine(line, queue), 0)
    if first and redis.call('HDEL', keys.waiting(first), 'gap') == 1 then
      redis.call('ZADD', keys.turns(queue), nowText, first)
    end
  end
end
