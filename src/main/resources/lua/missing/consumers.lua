-- Notes how many consumers each connection of this instance has, and reads those of all instances.
-- Arguments: for how long a connection that is no longer noted is remembered
-- Item:      a name for the connection, its consumers, those that are cancelled and hold deliveries, its queue
-- Returns:   {{queue, consumers, cancelled, milliseconds since it was noted, its name}, ...}

local remembered = take(1)
forEachItem(4, function(connection, consumers, cancelled, queue)
  gather('HSET', keys.consumers, connection, table.concat({ nowText, consumers, cancelled, queue }, ' '))
end)

local fields, all = redis.call('HGETALL', keys.consumers), {}
for i = 1, #fields, 2 do
  local at, consumers, cancelled, queue = fields[i + 1]:match('^(%d+) (%d+) (%d+) (.*)$')
  if now - at > tonumber(remembered) then
    redis.call('HDEL', keys.consumers, fields[i])
  else
    all[#all + 1] = { queue, consumers, cancelled, now - at, fields[i] }
  end
end
return all
