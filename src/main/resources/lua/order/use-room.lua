-- Gives a turn to as many of the dead messages that wait for room in the dead-letter store as would fit.
-- Arguments: max bytes of that store
-- Returns:   {}
-- include: redis/memory
-- include: order/queue-line
local MOST = 500
local room = math.min(memoryLeft, take(1) - (redis.call('HGET', keys.meta, 'deadBytes') or 0))
for _ = 1, MOST do
  local fingerprint = room > 0 and redis.call('ZPOPMIN', keys.roomless)[1]
  if not fingerprint then
    break
  end
  local size = redis.call('HGET', keys.waiting(fingerprint), 'size')
  if size then
    room = room - size
    offerTurn(fingerprint, nowText)
  end
end
return {}
