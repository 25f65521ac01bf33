-- Puts a dead letter into the store's lists, and takes it out.

-- include: missing/watch
-- include: operations/job

local function listMembers(key)
  local at, queueTerm, keyTerm, idTerm =
    unpack(redis.call('HMGET', keys.letter(key), 'deadAt', 'queueTerm', 'keyTerm', 'idTerm'))
  local member = position(at, key)
  return member, queueTerm .. member, keyTerm .. member, idTerm .. member
end

-- Takes its key, the delivery that it comes from, the size that it counts, and the other fields of its hash.
local function addLetter(key, d, size, ...)
  redis.call('HSET', keys.letter(key), 'queue', d.queue, 'deadAt', nowText, 'size', size, 'attempts', d.attempts,
    'record', d.record:sub(#prefix + 1), 'hasId', d.hasId and 1 or 0, ...)
  local member, byQueue, byKey, byId = listMembers(key)
  redis.call('ZADD', keys.dead, 0, member)
  redis.call('ZADD', keys.deadBy, 0, byQueue, 0, byKey, 0, byId)
  redis.call('HINCRBY', keys.meta, 'deadBytes', size)
end

-- It leaves a trail to the record that has its outcome.
local function removeLetter(key)
  local size, copy, queue, id, record = unpack(redis.call('HMGET', keys.letter(key), 'size', 'copy', 'queue', 'id', 'record'))
  if not size then
    return
  end
  redis.call('HSET', keys.letterTrail(key), 'queue', queue, 'id', id, 'record', record)
  redis.call('PEXPIRE', keys.letterTrail(key), retention)
  local member, byQueue, byKey, byId = listMembers(key)
  redis.call('ZREM', keys.dead, member)
  redis.call('ZREM', keys.deadBy, byQueue, byKey, byId)
  redis.call('DEL', keys.letter(key), keys.letterMessage(key), keys.letterTrace(key))
  if copy then
    pin(copy, queue, -1)
  else
    redis.call('HINCRBY', keys.meta, 'deadBytes', 0 - size)
  end
end
