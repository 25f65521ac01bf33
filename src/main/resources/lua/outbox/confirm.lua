-- pending | parked -> confirmed. It needs no lease: however late the confirm, a queue has the message.
-- Item:   id, stamp
-- Result: milliseconds since it was accepted or became due, or -1 when nothing changed

-- include: store/tally
-- include: store/record
-- include: outbox/states

local freed = 0
local results = forEachItem(2, function(id, stamp)
  local record = keys.record(id)
  local stored, state, since, attempts = unpack(redis.call('HMGET', record, 'stamp', 'state', 'since', 'attempts'))
  if stored ~= stamp or (state ~= 'pending' and state ~= 'parked') then
    return -1
  end
  attempts = (attempts or 0) + 1
  leave(id, state, since)
  freed = freed + dropMessage(id)
  redis.call('HSET', record, 'state', 'confirmed', 'attempts', attempts)
  addEvent(record, 'confirmed', attempts)
  expireIfFinished(record)
  tally('confirmed')
  return math.max(0, now - since)
end)

countBytes(0 - freed)
return withTallies(results)
