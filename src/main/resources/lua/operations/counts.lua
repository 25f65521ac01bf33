-- Item:   a job's id
-- Result: {done, died, succeeded, rejected} in this partition

return forEachItem(1, function(id)
  local done, died, succeeded, rejected = unpack(redis.call('HMGET', keys.jobCounts(id), 'done', 'died', 'succeeded', 'rejected'))
  return { done or 0, died or 0, succeeded or 0, rejected or 0 }
end)
