-- Arguments: lane, a time, most to return
-- Returns:   {{id, stamp, digest, routing key}, ...} of the messages that have been expected since before that time

local lane, before, count = take(3)
local found = {}
for i, id in ipairs(redis.call('ZRANGEBYSCORE', keys.expected(lane), '-inf', '(' .. before, 'LIMIT', 0, count)) do
  local stamp, digest, routingKey = unpack(redis.call('HMGET', keys.record(id), 'stamp', 'digest', 'key'))
  found[i] = { id, stamp or '', digest or '', routingKey or '' }
end
return found
