-- Claims a dead letter for a replay, and raises its generation.
-- Arguments: how long the claim lasts
-- Item:      key, owner
-- Result:    {'claimed', fields, message} | {'unknown'} | {'busy'}

-- include: store/record
-- include: inbox/delivery
-- include: deadletter/letter

local claimTime = take(1)
return forEachItem(2, function(key, owner)
  if redis.call('EXISTS', keys.letter(key)) == 0 then
    return { 'unknown' }
  elseif isClaimed(key) then
    return { 'busy' }
  end
  redis.call('HINCRBY', keys.letter(key), 'generation', 1)
  redis.call('HSET', keys.letter(key), 'owner', owner, 'claimedUntil', now + claimTime)
  return { 'claimed', redis.call('HGETALL', keys.letter(key)), redis.call('GET', keys.letterMessage(key)) }
end)
