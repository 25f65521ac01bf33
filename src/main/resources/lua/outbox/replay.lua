-- parked -> pending, with a fresh budget.
-- Item:   id, job
-- Result: the state that it was in, or nil for an unknown id

-- include: redis/record
-- include: outbox/states
-- include: order/blocks
-- include: operations/job

return forEachItem(2, function(id, job)
  local record = keys.record(id)
  local state, since, line = unpack(redis.call('HMGET', record, 'state', 'since', 'line'))
  if state == 'parked' then
    leave(id, state, since)
    enter(id, 'pending', now)
    makeDue(id, now)
    redis.call('HDEL', record, 'attempts')
    addEvent(record, 'replayed')
    markWithJob(record, 'job', job)
    countFor(job, 'done')
    if line then
      unblock(line)
    end
  end
  return state
end)
