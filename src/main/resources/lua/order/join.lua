-- Puts a delivery at the end of its key's line, with its message, so that the broker can be acked. After one for which
-- there is no room, none joins: a later one of its key would overtake it. After one that fails, none of its key does.
-- Item:   id, stamp, digest, fingerprint, queue, line, ordering key, exchange, the id as it is shown, 1 if it is a copy,
--         1 if it is a redelivery, attempts and generation as its headers have them, its size for the totals, message
-- Result: 'joined' | 'behind', which has joined and made no turn due | 'known' | 'full' | 'after_failure'

-- include: redis/memory
-- include: redis/tally
-- include: redis/record
-- include: inbox/delivery
-- include: order/queue-line

local function join(id, stamp, digest, fingerprint, queue, line, orderingKey, exchange, shownId,
                                            isCopy, redelivered, attempts, generation, size, message)
  local entry = keys.waiting(fingerprint)
  local d = load(id, stamp, digest, fingerprint, queue)
  local generationInLine = redis.call('HGET', entry, 'generation')
  if generationInLine and tonumber(generation) > tonumber(generationInLine) then
    replayInLine(fingerprint, generation)
    return 'joined'
  elseif generationInLine or (FINISHED[d.state] and not isFalseAlarm(d, generation)) then
    tally('repeats')
    return 'known'
  end
  memoryLeft = memoryLeft - size
  if memoryLeft < 0 then
    return 'full'
  end

  -- The entry comes last, since it is what makes the next try say 'known'.
  local place = redis.call('HGET', d.record, 'place')
  local isBehind = enterLine(fingerprint, line, queue, d.isGap and place)
  addEntry(fingerprint, queue, size, 'place', (d.isGap or generation == '0') and place or '', 'id', id, 'stamp', stamp, 'digest', digest, 'line', line,
    'orderingKey', orderingKey, 'exchange', exchange, 'shownId', shownId, 'record', d.record:sub(#prefix + 1),
    'isCopy', isCopy, 'redelivered', redelivered, 'attempts', attempts, 'generation', generation, 'message', message)
  noteArrival(d)
  fillGap(d)
  if not d.stored or withdrawFalseAlarm(d, generation, tally) then
    d.state = 'waiting'
    save(d)
  end
  expectNoLonger(d)
  -- An instance that does not consume this queue has taken its confirm for the end of the message.
  if place and not d.awaited then
    redis.call('ZREM', keys.correlations, asFinished(listEntry(d.record, line, place)))
    addToListing(d.record, line, place)
  end
  return isBehind and 'behind' or 'joined'
end

local unfinished = {} -- by line
return withTallies(forEachItem(15, function(...)
  local line = select(6, ...)
  if unfinished[line] then
    return 'after_failure'
  end
  unfinished[line] = true
  local result = join(...)
  unfinished[line] = nil
  return result
end))
