-- The bytes of confirmed messages. They are stored once, and stay while either of two lists needs them: `confirmed`
-- for waybill.payload-retention, and `copies` until the queues have finished. Both give way to everything else.

-- include: missing/tokens

local KEPT_OVERHEAD, MOST_DROPS = 256, 5000
local drops = 0

-- Takes a list's oldest out, if it was confirmed before this time. Returns its member and the bytes that it counted.
local function takeOldest(list, counter, before)
  local oldest = drops < MOST_DROPS and redis.call('ZRANGE', list, 0, 0)[1]
  if not oldest or tonumber(oldest:sub(1, 13)) >= (before or math.huge) then
    return nil
  end
  local size = redis.call('STRLEN', keys.keptMessage(oldest)) + KEPT_OVERHEAD
  redis.call('ZREM', list, oldest)
  redis.call('HINCRBY', keys.meta, counter, 0 - size)
  drops = drops + 1
  return oldest, size
end

-- These two return the bytes that the oldest counted and the bytes that are freed, or nil if there is none.
local function dropOldestKept(before)
  local member, size = takeOldest(keys.confirmed, 'keptBytes', before)
  if member then
    local copy, watch = unpack(redis.call('HMGET', keys.record(member:sub(15)), 'copy', 'watch'))
    local isCopy = copy == member:sub(1, 13) and watch ~= ''
    return size, isCopy and 0 or size * redis.call('DEL', keys.keptMessage(member))
  end
end

local function dropOldestCopy(before)
  local member, size = takeOldest(keys.copies, 'copyBytes', before)
  if not member then
    return nil
  end
  local id = member:sub(15)
  local copy, watch = unpack(redis.call('HMGET', keys.record(id), 'copy', 'watch'))
  if copy == member:sub(1, 13) then
    redis.call('HDEL', keys.record(id), 'copy')
    for lane, tag in watch:gmatch(TOKEN) do
      if redis.call('ZSCORE', keys.expected(lane), id) then
        redis.call('ZADD', keys.uncopied(tag), 0, id)
      end
    end
  end
  return size, redis.call('ZSCORE', keys.confirmed, member) and 0 or size * redis.call('DEL', keys.keptMessage(member))
end

-- Drops the oldest of a list until it counts this many bytes less, and says whether it does.
local function shrink(dropOldest, bytes)
  while bytes > 0 do
    local counted = dropOldest()
    if not counted then
      return false
    end
    bytes = bytes - counted
  end
  return true
end

-- Frees these bytes, first of the messages that are handled. Returns the bytes freed.
local function giveWay(bytes)
  local freed = 0
  local function free(dropOldest)
    while freed < bytes do
      local _, size = dropOldest()
      if not size then
        return
      end
      freed = freed + size
    end
  end
  free(dropOldestKept)
  -- If all of them would not be enough, something else has filled Redis, and they would go for nothing.
  if freed < bytes and bytes - freed <= tonumber(redis.call('HGET', keys.meta, 'copyBytes') or 0) then
    free(dropOldestCopy)
  end
  return freed
end

-- The key under which a message's bytes are to be seen, if anywhere.
local function messageKey(id)
  local kept = redis.call('HGET', keys.record(id), 'kept')
  return kept and keys.keptMessage(position(kept, id)) or keys.message(id)
end

-- The same for a dead letter. That of a missing message has only the copy.
local function letterMessageKey(key)
  local copy = redis.call('HGET', keys.letter(key), 'copy')
  return copy and keys.keptMessage(copy) or keys.letterMessage(key)
end
