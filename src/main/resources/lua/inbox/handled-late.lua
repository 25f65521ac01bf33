-- -> handled, for a run that succeeded after its timeout. That counts unless the message has run again.
-- Item:   id, stamp, digest, fingerprint, queue, owner, attempts and generation before that run
-- Result: 1, or 0 when it does not count
-- include: redis/tally
-- include: redis/record
-- include: inbox/delivery
-- include: deadletter/letter
-- include: order/queue-line
return withTallies(forEachItem(8, function(id, stamp, digest, fingerprint, queue, owner, attempts, generation)
  local d = load(id, stamp, digest, fingerprint, queue)
  local timeoutIsLatest = d.owner == '' and d.attempts == attempts + 1 and d.generation == tonumber(generation)
  local letter = redis.call('HGET', d.record, 'l:' .. queue)
  -- Without an id, nothing could tell its retry from another message.
  if not d.hasId or FINISHED[d.state] or not (d.owner == owner or timeoutIsLatest) or (letter and isClaimed(letter)) then
    return 0
  end
  if letter then
    removeLetter(letter)
    redis.call('HDEL', d.record, 'l:' .. queue)
    leaveQueueLine(fingerprint)
  elseif redis.call('ZSCORE', keys.roomless, fingerprint) then
    leaveQueueLine(fingerprint)
  end
  d.state, d.attempts, d.mark, d.owner = 'handled', attempts + 1, '', ''
  addEvent(d.record, 'handled', d.attempts, queue)
  countOutcome(d.record, 'j:' .. queue, 'succeeded')
  tally('handled')
  save(d)
  return 1
end))
