-- What a discard, a mended replay and a return share: the end of a message that no queue has got.

-- include: redis/record
-- include: outbox/states
-- include: order/send-line

local function discardMessage(id, eventName)
  local record = keys.record(id)
  local state, since, line = unpack(redis.call('HMGET', record, 'state', 'since', 'line'))
  leave(id, state, since)
  countBytes(0 - redis.call('STRLEN', keys.message(id)))
  redis.call('DEL', keys.message(id))
  redis.call('HSET', record, 'state', 'discarded')
  addEvent(record, eventName)
  redis.call('HDEL', record, 'awaited')
  if line then
    leaveSendLine(line, id)
  end
  if redis.call('HEXISTS', record, 'open') == 0 then
    expire(record, false, line)
  end
end
