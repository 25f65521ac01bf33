-- What the scripts on dead letters share.

-- The delivery that the letter came from.
local function deliveryOf(key)
  local record, queue, hasId = unpack(redis.call('HMGET', keys.letter(key), 'record', 'queue', 'hasId'))
  return loadFrom(prefix .. record, queue, hasId == '1')
end

-- Its message's fingerprint, unless that has no id and was in no key's line.
local function fingerprintOf(key)
  return key:match('%-(.*)')
end

local function isClaimed(key)
  return tonumber(redis.call('HGET', keys.letter(key), 'claimedUntil') or 0) > now
end
