-- Notes, in the place of an id's record, that the record is in another partition. The digest makes accept.lua refuse
-- the id here.
-- Item:   id, that partition
-- Result: 'pointed' | 'other_content' | 'no_memory'

-- include: redis/memory

local POINTER_BYTES = 512
local FIRST_CHECK = 5 * 60000 -- by then the record is there, or the message was refused

return forEachItem(2, function(id, partition)
  local digest, stored = unpack(redis.call('HMGET', keys.record(id), 'digest', 'partition'))
  if digest and stored ~= partition then
    return 'other_content'
  elseif not digest and memoryLeft < POINTER_BYTES then
    return 'no_memory'
  end
  memoryLeft = memoryLeft - POINTER_BYTES
  redis.call('HSET', keys.record(id), 'digest', 'pointer', 'partition', partition)
  gather('ZADD', keys.pointerChecks, now + FIRST_CHECK, id)
  return 'pointed'
end)
