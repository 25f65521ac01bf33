-- Ends a claim. After a confirm it removes the letter, unless the message has died again and
-- replaced it. With no confirm the owner stays noted: the copy may have arrived all the same.
-- Item:   key, owner, 1 if the copy was confirmed, and for a message with no id the partition and fingerprint of its copy
-- Result: 1, or 0 when the letter is no longer this claim's

-- include: redis/record
-- include: inbox/delivery
-- include: deadletter/letter
-- include: operations/job

return forEachItem(5, function(key, owner, confirmed, partition, fingerprint)
  local claimedBy, generation, job = unpack(redis.call('HMGET', keys.letter(key), 'owner', 'generation', 'job'))
  if claimedBy ~= owner then
    return 0
  elseif confirmed ~= '1' then
    redis.call('HDEL', keys.letter(key), 'claimedUntil')
    return 1
  end
  local d = deliveryOf(key)
  removeLetter(key)
  if fingerprint ~= '' then
    redis.call('HSET', keys.letterTrail(key), 'partition', partition, 'record', keys.foreignRecord(fingerprint):sub(#prefix + 1))
  end
  if d.hasId and d.stored and not FINISHED[d.state] then
    enterGeneration(d, tonumber(generation))
    expect(d, nowText)
    if d.mark == 'unwatched' and not d.lane then
      forget(d) -- no outcome will ever be recorded, and waiting for one would keep the record for ever
    else
      save(d)
    end
  end
  countFor(job, 'done')
  return 1
end)
