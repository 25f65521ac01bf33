-- Decides what to do with a delivery, and leases it if its handler is to run.
-- Arguments: lease
-- Item:      id, stamp, digest, fingerprint, queue, generation, attempts (both as the message's
--            headers have them), 1 unless it is a redelivery, a retry or a replay, owner
-- Result:    {decision, attempts so far, generation}; the decisions are those of Admission.Decision
-- include: redis/memory

-- include: redis/tally
-- include: redis/record
-- include: inbox/delivery

local RECORD_BYTES = 512
local lease = take(1)
return withTallies(forEachItem(9, function(id, stamp, digest, fingerprint, queue, generation, attempts, first, owner)
  local d = load(id, stamp, digest, fingerprint, queue)
  noteArrival(d)
  withdrawFalseAlarm(d, generation, tally)
  local hasOtherOwner = d.owner ~= '' and d.owner ~= owner
  if FINISHED[d.state] and d.hasId then
    tally('repeats')
    return { 'finished', d.attempts, d.generation }
  elseif hasOtherOwner and d.expires > now then
    return { 'busy', d.attempts, d.generation }
  end

  -- Waybill's own message has its record already, and one with no id leaves none behind.
  if not d.stored and d.hasId and not d.isOwn then
    memoryLeft = memoryLeft - RECORD_BYTES
    if memoryLeft < 0 then
      return { 'no_room', 0, 0 }
    end
  end
  if not d.hasId and first == '1' and (d.state == 'dead' or d.state == 'delayed') then
    d.state, d.attempts = 'new', 0 -- another message with the same bytes, and owed its own attempts
  end
  if d.state == 'rejected' or FINISHED[d.state] then
    d.state, d.attempts = 'new', 0 -- it has come back, as in a retry loop, or has no id to tell a repeat by
  end
  enterGeneration(d, tonumber(generation))
  local attemptsInHeader = tonumber(generation) == d.generation and tonumber(attempts) or 0
  -- A delivery with fewer attempts than the record is older than the last failure: it is to be moved, and not run.
  if d.state == 'dead' or (d.state == 'delayed' and attemptsInHeader < d.attempts) then
    return { d.state, d.attempts, d.generation }
  end

  local crashed = hasOtherOwner and d.mark == 'alone'
  if hasOtherOwner then
    tally('takeovers')
    d.mark = d.mark == 'alone' and 'alone' or 'suspect'
  elseif d.mark == 'unwatched' then
    d.mark = ''
  end
  d.attempts, d.owner, d.expires = math.max(d.attempts, attemptsInHeader), owner, now + lease
  save(d)
  return { crashed and 'crashed' or d.mark ~= '' and 'suspect' or 'run', d.attempts, d.generation }
end))
