-- Claims a dead letter for a replay, and raises its generation. One that still has its place in a key's line is
-- replayed there and then, with no copy through the broker.
-- Arguments: how long the claim lasts
-- Item:      key, owner, job
-- Result:    {'claimed', fields, message} | {'replayed', fields} | {'unknown'} | {'busy'}

-- include: redis/record
-- include: redis/kept
-- include: inbox/delivery
-- include: deadletter/letter
-- include: order/queue-line
-- include: operations/job

local claimTime = take(1)
return forEachItem(3, function(key, owner, job)
  if redis.call('EXISTS', keys.letter(key)) == 0 then
    return { 'unknown' }
  elseif isClaimed(key) then
    return { 'busy' }
  end
  local generation = redis.call('HINCRBY', keys.letter(key), 'generation', 1)
  local d = deliveryOf(key)
  if d.hasId and d.stored then
    markWithJob(d.record, 'j:' .. d.queue, job)
  end
  if isWaiting(fingerprintOf(key)) then
    local fields = redis.call('HGETALL', keys.letter(key))
    if not FINISHED[d.state] then
      enterGeneration(d, generation)
      save(d)
    end
    replayInLine(fingerprintOf(key), generation)
    removeLetter(key)
    countFor(job, 'done')
    return { 'replayed', fields }
  end
  redis.call('HSET', keys.letter(key), 'owner', owner, 'claimedUntil', now + claimTime)
  markWithJob(keys.letter(key), 'job', job)
  return { 'claimed', redis.call('HGETALL', keys.letter(key)), redis.call('GET', letterMessageKey(key)) }
end)
