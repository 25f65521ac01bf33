-- dead -> discarded
-- Item:   key, job
-- Result: 'discarded' | 'unknown' | 'busy'

-- include: deadletter/discarding
-- include: operations/job

return forEachItem(2, function(key, job)
  if redis.call('EXISTS', keys.letter(key)) == 0 then
    return 'unknown'
  elseif isClaimed(key) then
    return 'busy'
  end
  discardLetter(key)
  countFor(job, 'done')
  return 'discarded'
end)
