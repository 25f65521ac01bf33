-- Marks a new partition with its format, brings an older one up to date, and looks whether every script could run.
-- Arguments: format, partition count
-- Returns:   {stored format, stored partition count, why some script could not or ''}
-- include: redis/guard
local format, partitions = take(2)
redis.call('HSETNX', keys.meta, 'partitions', partitions)
redis.call('HSETNX', keys.meta, 'format', format)
local stored = redis.call('HMGET', keys.meta, 'format', 'partitions')
if stored[2] ~= partitions or tonumber(stored[1]) > tonumber(format) then
  return { stored[1], stored[2], '' } -- the start is refused, and must leave the data as it is
elseif stored[1] ~= format then
  redis.call('HSET', keys.meta, 'format', format) -- which only adds to it
end
-- Format 1 had its running bulk replays in a set of their own, and a Redis that was raised by its first ordering key still may.
for _, id in ipairs(redis.call('ZRANGE', keys.runningReplays, 0, -1)) do
  redis.call('ZADD', keys.runningJobs, now, id)
  redis.call('ZREM', keys.runningReplays, id)
end
local all = {}
for command in pairs(COMMANDS) do
  all[#all + 1] = command
end
return { format, partitions, obstacleTo(all) or '' }
