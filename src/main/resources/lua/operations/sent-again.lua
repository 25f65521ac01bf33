-- Notes that a queue has taken an announced run, and counts that once, however often its step is taken.
-- Item:   fingerprint, job, 'consumed' if Waybill consumes that queue or else 'other'
-- Result: 1

-- include: operations/job

return forEachItem(3, function(fingerprint, job, consumer)
  local run = keys.foreignRecord(fingerprint)
  if redis.call('EXISTS', run) == 1 and redis.call('HSETNX', run, 'sent', consumer) == 1 then
    countFor(job, 'done')
  end
  return 1
end)
