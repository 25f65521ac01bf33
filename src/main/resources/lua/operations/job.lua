-- Counts for a bulk replay or discard. The count is made by the script that makes the move, in the message's own
-- partition, so no crash can come between the two.

local LONGEST_JOB = 30 * 24 * 3600000

-- `what` is 'done', or an outcome: 'succeeded', 'rejected' or 'died'. The job is '' or false where an operator acted on one message.
local function countFor(job, what)
  if job and job ~= '' then
    redis.call('HINCRBY', keys.jobCounts(job), what, 1)
    redis.call('PEXPIRE', keys.jobCounts(job), string.format('%d', retention + LONGEST_JOB))
  end
end

-- Notes in a field of a hash which job has replayed it.
local function markWithJob(hash, field, job)
  if job ~= '' then
    redis.call('HSET', hash, field, job)
  else
    redis.call('HDEL', hash, field)
  end
end

-- Counts a message's outcome, once, for the job that had replayed it. Returns that job or ''.
local function countOutcome(record, field, what)
  local job = redis.call('HGET', record, field) or ''
  countFor(job, what)
  redis.call('HDEL', record, field)
  return job
end
