-- A key's line in the outbox: the ids of its messages that are pending or parked, in the order of acceptance. Only the
-- first is ever due, so a message is sent only when the one before it is confirmed or discarded.

-- include: outbox/states
-- include: order/blocks
-- include: order/listing

local function leaveSendLine(line, id)
  local list = keys.sendLine(line)
  local first, second = unpack(redis.call('LRANGE', list, 0, 1))
  redis.call('LREM', list, 1, id)
  if first == id then
    unblock(line)
    if second then
      makeDue(second, nowText)
    end
  end
end

-- For a message that has just been parked.
local function blockSendLine(id)
  local line, exchange, orderingKey = unpack(redis.call('HMGET', keys.record(id), 'line', 'exchange', 'orderingKey'))
  if line then
    block(line, '', 'line', line, 'exchange', exchange, 'orderingKey', orderingKey, 'id', id)
  end
end
