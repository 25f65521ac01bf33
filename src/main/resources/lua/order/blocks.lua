-- The list of keys that a parked or dead message blocks, and the totals of each queue. The outbox has the queue ''.

local function addToTotal(what, queue, change)
  local field = what .. ' ' .. queue
  if change ~= 0 and redis.call('HINCRBY', keys.orderTotals, field, change) == 0 then
    redis.call('HDEL', keys.orderTotals, field)
  end
end

-- Takes the block's name, its queue, and the other fields of its hash.
local function block(name, queue, ...)
  if redis.call('EXISTS', keys.block(name)) == 0 then
    redis.call('HSET', keys.block(name), 'queue', queue, 'since', nowText, ...)
    redis.call('ZADD', keys.blocked, 0, position(nowText, name))
    addToTotal('blocked', queue, 1)
  end
end

local function unblock(name)
  local queue, since, gap = unpack(redis.call('HMGET', keys.block(name), 'queue', 'since', 'gap'))
  if since then
    redis.call('DEL', keys.block(name))
    redis.call('ZREM', keys.blocked, position(since, name))
    redis.call('ZREM', keys.roomless, name)
    addToTotal('blocked', queue, -1)
    addToTotal('gaps', queue, gap and -1 or 0)
  end
end
