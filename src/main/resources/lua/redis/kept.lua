-- The confirmed messages that are kept for waybill.payload-retention. They give way to everything else.

local KEPT_OVERHEAD, MOST_DROPS = 256, 5000
local drops = 0

-- Drops the oldest, if it was confirmed before this time. Returns the bytes that it counted, or 0.
local function dropOldestKept(before)
  local oldest = drops < MOST_DROPS and redis.call('ZRANGE', keys.confirmed, 0, 0)[1]
  if not oldest or tonumber(oldest:sub(1, 13)) >= (before or math.huge) then
    return 0
  end
  local size = redis.call('STRLEN', keys.keptMessage(oldest)) + KEPT_OVERHEAD
  redis.call('DEL', keys.keptMessage(oldest))
  redis.call('ZREM', keys.confirmed, oldest)
  redis.call('HINCRBY', keys.meta, 'keptBytes', 0 - size)
  drops = drops + 1
  return size
end

-- Drops the oldest until these bytes are freed, or none is left. Returns the bytes freed.
local function dropKept(bytes)
  local freed, last = 0, 1
  while freed < bytes and last > 0 do
    last = dropOldestKept()
    freed = freed + last
  end
  return freed
end

-- The key under which a message's bytes are, if anywhere.
local function messageKey(id)
  local kept = redis.call('HGET', keys.record(id), 'kept')
  return kept and keys.keptMessage(position(kept, id)) or keys.message(id)
end
