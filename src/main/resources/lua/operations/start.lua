-- (nothing) -> running
-- Arguments: most that may run, id, source, filters, messages a second, matched
-- Returns:   {fields, of which there are none when too many are running}
local maxRunning, id, source, filters, perSecond, matched = take(6)
if redis.call('ZCARD', keys.runningReplays) >= tonumber(maxRunning) then
  return { {} }
end

for _, member in ipairs(redis.call('ZRANGE', keys.replays, 0, 2 * maxRunning)) do
  if redis.call('EXISTS', keys.replay(member:sub(15))) == 0 then
    redis.call('ZREM', keys.replays, member) -- it has expired
  end
end
redis.call('HSET', keys.replay(id), 'state', 'running', 'source', source, 'filters', filters,
  'perSecond', perSecond, 'matched', matched, 'started', now, 'due', now)
redis.call('ZADD', keys.replays, 0, position(now, id))
redis.call('ZADD', keys.runningReplays, now, id)
return { redis.call('HGETALL', keys.replay(id)) }
