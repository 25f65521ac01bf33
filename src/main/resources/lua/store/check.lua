-- Reports what the safety checks judge, and marks a new partition with its format.
-- Arguments: format, partition count
-- Returns:   {eviction policy, stored format, stored partition count, 1 if the AOF is on}

local format, partitions = take(2)
local info = redis.call('INFO', 'memory', 'persistence')
local policy = info:match('maxmemory_policy:([%w-]+)')

if policy == 'noeviction' and redis.call('HSETNX', keys.meta, 'format', format) == 1 then
  redis.call('HSET', keys.meta, 'partitions', partitions)
end
local stored = redis.call('HMGET', keys.meta, 'format', 'partitions')
return { policy, stored[1] or format, stored[2] or partitions, info:match('aof_enabled:(%d)') }
