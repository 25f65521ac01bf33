-- pending -> pending | parked: spends an attempt, and parks the message if there is to be no other.
-- Item:      id, owner, error, backoff or 'park'
-- Result:    'pending' | 'parked' | 'stale' when the lease has passed on or the message is confirmed

-- include: redis/tally
-- include: redis/record
-- include: outbox/states
-- include: order/send-line
-- include: operations/job

return withTallies(forEachItem(4, function(id, owner, error, backoff)
  if not owns(id, owner) then
    return 'stale'
  end
  local record = keys.record(id)
  local attempts = redis.call('HINCRBY', record, 'attempts', 1)
  redis.call('HSET', record, 'error', error)
  addEvent(record, 'publish-failed', attempts, false, error)
  if backoff ~= 'park' then
    makeDue(id, now + backoff)
    return 'pending'
  end
  leave(id, 'pending', redis.call('HGET', record, 'since'))
  enter(id, 'parked', now)
  blockSendLine(id)
  markWithJob(record, 'diedIn', countOutcome(record, 'job', 'died'))
  addEvent(record, 'parked')
  tally('parked')
  return 'parked'
end))
