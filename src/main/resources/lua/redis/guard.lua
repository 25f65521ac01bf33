-- Redis does not undo a script that fails half-way. So before its first write, a script makes sure that none of its
-- commands can fail: that each is allowed, and that the keys which all messages share have their types. Script.java
-- finds the commands and makes the call.

-- Each command that a script may use, with a number of arguments that it takes.
local COMMANDS = {
  DEL = 1, EXISTS = 1, GET = 1, GETDEL = 1, GETRANGE = 3, HDEL = 2, HEXISTS = 2, HGET = 2, HGETALL = 1, HINCRBY = 3,
  HMGET = 2, HSET = 3, HSETNX = 3, LINDEX = 2, LINSERT = 4, LLEN = 1, LRANGE = 3, LREM = 3, MSET = 2, PERSIST = 1,
  PEXPIRE = 2, PTTL = 1, RENAME = 2, RPUSH = 2, SADD = 2, SET = 2, SMEMBERS = 1, SREM = 2, STRLEN = 1, ZADD = 3,
  ZCARD = 1, ZCOUNT = 3, ZLEXCOUNT = 3, ZPOPMIN = 1, ZRANGE = 3, ZRANGEBYLEX = 3, ZRANGEBYSCORE = 3, ZREM = 2,
  ZREMRANGEBYSCORE = 3, ZREVRANGEBYLEX = 3, ZSCORE = 2,
}

-- Why a script with these commands must not begin, or nil.
local function obstacleTo(commands)
  local arguments = { prefix, prefix, prefix, prefix }
  for _, command in ipairs(commands) do
    local exists, allowed = pcall(redis.acl_check_cmd, command, unpack(arguments, 1, COMMANDS[command]))
    if redis.acl_check_cmd and not (exists and allowed) then
      return 'Waybill may not run the command ' .. command .. '; allow it in the ACL of its user'
    end
  end
  -- This looks at the types of all in one command, and ends at once since the first does not exist.
  local sortedSets = {
    prefix, keys.due, keys.scheduled, keys.pending, keys.parked, keys.confirmed, keys.correlations,
    keys.correlationChecks, keys.dead, keys.deadBy, keys.awaited, keys.traces, keys.blocked, keys.roomless, keys.copies,
  }
  local found = redis.pcall('ZINTERCARD', #sortedSets, unpack(sortedSets))
  if type(found) == 'table' then
    for _, key in ipairs(sortedSets) do
      if type(redis.pcall('ZCARD', key)) == 'table' then
        return 'the key ' .. key .. ' is not a sorted set that Waybill may read; rename what has taken its place'
      end
    end
    return found.err
  end
end
