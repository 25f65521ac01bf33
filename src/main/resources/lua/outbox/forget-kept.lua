-- Drops the kept payloads and the copies that are too old, over their limit, or in the room that Redis may soon need.
-- Arguments: payload retention, max bytes of payloads, max bytes of copies
-- Returns:   {1 if there may be more to drop}

-- include: redis/memory
-- include: redis/record

local HEADROOM = 4 * 2 ^ 20

local keptFor, maxKept, maxCopied = take(3)
local kept, copied = unpack(redis.call('HMGET', keys.meta, 'keptBytes', 'copyBytes'))
shrink(dropOldestKept, (kept or 0) - maxKept)
shrink(dropOldestCopy, (copied or 0) - maxCopied)
giveWay(HEADROOM - memoryLeft)
repeat until not dropOldestKept(now - keptFor)
repeat until not dropOldestCopy(now - retention - LONGEST_WAIT)
if copied and copied ~= '0' and redis.call('EXISTS', keys.copies, keys.missing) == 0 then
  redis.call('HSET', keys.meta, 'copyBytes', 0) -- a copy that someone else has deleted was never counted off
end
return { drops >= MOST_DROPS and 1 or 0 }
