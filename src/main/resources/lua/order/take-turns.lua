-- Finishes turns, and then takes those that are due, oldest first, so that a key's next message waits for one write less.
-- A taken turn is one that is due in the future, so those of an instance that died simply become due again.
-- Arguments: queue, owner, for how long, most turns, most bytes (the last message may pass them)
-- Item:      the fingerprint and owner of a turn to finish
-- Returns:   {{fingerprint, id, stamp, digest, line, is a copy, redelivered, attempts, generation, message}, ...}, after
--            the failure of each item that has failed

-- include: redis/record
-- include: inbox/delivery
-- include: order/finishing

local queue, owner, duration, count, bytesLeft = take(5)
local rows = {}
for _, result in ipairs(forEachItem(2, finishTurn)) do
  rows[#rows + 1] = type(result) == 'table' and result or nil
end
local takenUntil = string.format('%d', now + duration)
for _, fingerprint in ipairs(redis.call('ZRANGEBYSCORE', keys.turns(queue), '-inf', now, 'LIMIT', 0, count)) do
  if tonumber(bytesLeft) <= 0 then
    break
  end
  local entry = keys.waiting(fingerprint)
  local previousOwner, record, line, place = unpack(redis.call('HMGET', entry, 'owner', 'record', 'line', 'place'))
  local gap, gapsPlace
  if tonumber(place) then
    gap, gapsPlace = firstGap(line, queue)
  end
  local d = previousOwner and loadFrom(prefix .. record, queue, true)
  if not record then
    redis.call('ZREM', keys.turns(queue), fingerprint) -- deleted by hand
  elseif gap and gapsPlace < tonumber(place) then
    redis.call('ZREM', keys.turns(queue), fingerprint)
    redis.call('HSET', entry, 'gap', gap)
  elseif d and d.owner ~= '' and d.expires > now then
    -- Its handler's lease outlasts its turn. Taken now, it would only keep out a key that can run.
    redis.call('ZADD', keys.turns(queue), math.min(d.expires, now + 1000), fingerprint)
  else
    local fields = redis.call('HMGET', entry,
      'id', 'stamp', 'digest', 'line', 'isCopy', 'redelivered', 'attempts', 'generation', 'message')
    bytesLeft = bytesLeft - #fields[#fields]
    redis.call('ZADD', keys.turns(queue), takenUntil, fingerprint)
    redis.call('HSET', entry, 'owner', owner, 'redelivered', 1)
    rows[#rows + 1] = { fingerprint, unpack(fields) }
  end
end
return rows
