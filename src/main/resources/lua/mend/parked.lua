-- parked -> discarded, with a pending copy in its place.
-- Arguments: those of mend/copy.lua, then the original's stamp
-- Returns:   {'replaced' | 'full' | 'changed' when the original is no longer parked}

-- include: redis/memory
-- include: mend/copy
-- include: outbox/discarding

local original = keys.record(copy.replaces)
local stamp, state, line = unpack(redis.call('HMGET', original, 'stamp', 'state', 'line'))
if stamp ~= take(1) or state ~= 'parked' then
  return { 'changed' }
elseif #copy.message + RECORD_BYTES - redis.call('STRLEN', keys.message(copy.replaces)) > math.max(memoryLeft, RECORD_BYTES) then
  return { 'full' }
end

createRecord(original, redis.call('HGET', original, 'onlyQueue'))
putInOutbox()
if line then
  redis.call('LINSERT', keys.sendLine(line), 'AFTER', copy.replaces, copy.id)
  takePlaceOf(original, line)
end
discardMessage(copy.replaces, 'replaced')
return withTallies({ 'replaced' })
