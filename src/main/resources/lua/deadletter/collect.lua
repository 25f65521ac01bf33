-- Stores a dead letter, once per generation.
-- Arguments: max bytes
-- Item:      id, stamp, digest, fingerprint, queue, generation, key, the id as it is shown, routing
--            key, exchange, type, terms of queue, routing key and id, the broker's reason as an error,
--            1 if it has come through the broker, message
-- Result:    'stored' | 'known' | 'full'

-- include: redis/record
-- include: redis/memory
-- include: inbox/delivery
-- include: deadletter/letter
-- include: operations/job

local OVERHEAD = 1024 -- the hash and the list entries, so that empty messages count too

local maxBytes = tonumber((take(1)))

return forEachItem(17, function(id, stamp, digest, fingerprint, queue, generation, key, shownId, routingKey,
                                exchange, type, queueTerm, keyTerm, idTerm, brokersError, fromBroker, message)
  generation = tonumber(generation)
  local letter = keys.letter(key)
  local d = load(id, stamp, digest, fingerprint, queue)
  local stored, owner, job = unpack(redis.call('HMGET', letter, 'generation', 'owner', 'job'))
  -- A claim has raised the letter's generation, so the same one now means that the replay has died too.
  local superseded = stored and (generation < tonumber(stored) or (generation == tonumber(stored) and not owner and not d.missingLetter))
  -- The broker can give up on its own copy of a message whose ack was lost. The one in the key's line counts.
  local isInLine = fromBroker == '1' and redis.call('EXISTS', keys.waiting(fingerprint)) == 1
  if superseded or isInLine or (d.hasId and (FINISHED[d.state] or generation < d.generation)) then
    return 'known'
  elseif tonumber(redis.call('HGET', keys.meta, 'deadBytes') or 0) >= maxBytes or memoryLeft <= 0 then
    return 'full'
  end

  if stored then
    removeLetter(key)
    countFor(job, 'done') -- its replay has died before the confirm of it was recorded
  end
  local diedIn = countOutcome(d.record, 'j:' .. queue, 'died')
  if d.mark == 'missing' then
    d.state = 'new' -- it was only late
  end
  local unwatched = not d.stored or d.mark == 'unwatched'
  enterGeneration(d, generation)
  local keepsError = d.state == 'delayed' -- its handler's failure says more than that it was not retried
  -- Equal messages with no id share a record. If another of them has it now, its lease and its attempts must stand.
  local takenOver = not d.hasId and (d.owner ~= '' or d.state == 'requeued')
  if d.state ~= 'dead' and not takenOver then -- the broker's own doing or another consumer's, or it could not be copied
    d.state, d.owner, d.mark = 'dead', '', unwatched and 'unwatched' or ''
    redis.call(keepsError and 'HSETNX' or 'HSET', d.record, 'e:' .. queue, brokersError)
    addEvent(d.record, 'dead', d.attempts, queue, brokersError)
  end
  redis.call('HSET', d.record, 'l:' .. queue, key)
  save(d)
  if not d.isGap then -- missing/judge.lua knows whether its key is to go on
    expectNoLonger(d)
  end

  local trace = redis.call('GETDEL', keys.trace(fingerprint))
  if trace then
    redis.call('ZREM', keys.traces, fingerprint)
    redis.call('SET', keys.letterTrace(key), trace)
  end
  local size = #message + (trace and #trace or 0) + OVERHEAD
  memoryLeft = memoryLeft - size
  redis.call('SET', keys.letterMessage(key), message)
  addLetter(key, d, size, 'id', shownId, 'key', routingKey, 'generation', generation, 'diedIn', diedIn,
    'error', redis.call('HGET', d.record, 'e:' .. queue) or brokersError,
    'exchange', exchange, 'type', type, 'queueTerm', queueTerm, 'keyTerm', keyTerm, 'idTerm', idTerm)
  return 'stored'
end)
