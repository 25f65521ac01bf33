-- -> dead | lost, for messages that have left their queue, unless Redis knows where they are.
-- Arguments: queue, its term, lane, the time before which all have left, 1 if dead letters may still be on their way,
--            1 if a dead letter does not block its key, the error, why the messages are only to be let go or ''
-- Item:      id, stamp, fingerprint, the key of its dead letter, terms of routing key and id
-- Result:    'missing' | 'lost' | 'explained' | 'no_room'

-- include: redis/memory
-- include: redis/tally
-- include: redis/record
-- include: inbox/delivery

local LETTER_BYTES = 1024
local queue, queueTerm, lane, before, collecting, skips, error, excuse = take(8)

-- Says whether the message is accounted for, and if so sees that it is not asked about again for now.
local function explain(d, fingerprint)
  local retryAt = d.state == 'delayed' and tonumber(redis.call('HGET', d.record, 'n:' .. queue)) or 0
  if ENDED[d.state] then
    save(d)
  elseif redis.call('EXISTS', keys.waiting(fingerprint)) == 1 then
    fillGap(d)
    expectNoLonger(d)
  elseif redis.call('HEXISTS', d.record, 'l:' .. queue) == 1 then
    expectNoLonger(d)
  elseif excuse ~= '' then
    stopWatching(d)
    redis.call('HSET', d.record, 'watch', d.watch, 'unwatched', excuse)
  elseif (d.owner ~= '' and d.expires > now) or retryAt >= tonumber(before) or (d.state == 'dead' and collecting == '1') then
    expect(d, math.max(now, retryAt))
  else
    return false
  end
  return true
end

local function makeLetter(d, key, keyTerm, idTerm)
  local exchange, routingKey, type = unpack(redis.call('HMGET', d.record, 'exchange', 'key', 'type'))
  memoryLeft = memoryLeft - LETTER_BYTES
  removeLetter(key) -- one whose replay was sent, and never recorded
  addLetter(key, d, 0, 'id', d.id, 'key', routingKey, 'generation', d.generation, 'error', error,
    'exchange', exchange, 'type', type or '', 'queueTerm', queueTerm, 'keyTerm', keyTerm, 'idTerm', idTerm,
    'copy', position(d.copy, d.id), 'stamp', redis.call('HGET', d.record, 'stamp'), 'accepted', d.accepted,
    'diedIn', countOutcome(d.record, 'j:' .. queue, 'died'))
  pin(position(d.copy, d.id), queue, 1)
  redis.call('HSET', d.record, 'l:' .. queue, key)
  expectNoLonger(d)
end

local function judge(d, key, keyTerm, idTerm)
  if d.copy and memoryLeft < LETTER_BYTES then
    return 'no_room'
  elseif d.copy and redis.call('EXISTS', keys.keptMessage(position(d.copy, d.id))) == 1 then
    makeLetter(d, key, keyTerm, idTerm)
    d.state, d.mark = 'dead', 'missing'
  else
    redis.call('HINCRBY', keys.lost(d.tag), 'count', 1)
    redis.call('PEXPIRE', keys.lost(d.tag), retention)
    d.state, d.mark = 'lost', ''
  end
  d.owner, d.wasOpen, d.open = '', true, d.wasOpen and d.open or redis.call('HINCRBY', d.record, 'open', 1)
  redis.call('PERSIST', d.record)
  addEvent(d.record, d.state, false, queue, error)
  save(d, 'e:' .. queue, error)
  tally('missing')
  return d.state == 'dead' and 'missing' or 'lost'
end

return withTallies(forEachItem(6, function(id, stamp, fingerprint, key, keyTerm, idTerm)
  local d, storedStamp = loadFrom(keys.record(id), queue, true)
  local since = redis.call('ZSCORE', keys.expected(lane), id)
  if d.lane ~= lane or d.inOutbox then -- its record has expired
    redis.call('ZREM', keys.expected(lane), id)
    redis.call('ZREM', keys.uncopied(tagOf(queue)), id)
    return 'explained'
  elseif not since or tonumber(since) >= tonumber(before) or storedStamp ~= stamp then
    return 'explained'
  end
  local result = explain(d, fingerprint) and 'explained' or judge(d, key, keyTerm, idTerm)
  if skips == '1' and d.state == 'dead' then
    fillGap(d)
  end
  return result
end))
