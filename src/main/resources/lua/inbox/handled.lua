-- -> handled. It needs no lease: the handler has done its work, whoever holds the message now.
-- Item:   id, stamp, digest, fingerprint, queue, 1 unless the database had it as handled and nothing has run
-- Result: 1, or 0 when it was finished already

-- include: redis/tally
-- include: redis/record
-- include: inbox/delivery

return withTallies(forEachItem(6, function(id, stamp, digest, fingerprint, queue, ran)
  local d = load(id, stamp, digest, fingerprint, queue)
  if FINISHED[d.state] then
    return 0
  end
  ran = ran == '1'
  tally(ran and 'handled' or 'repeats')
  if d.job then
    countOutcome(d.record, 'j:' .. queue, 'succeeded')
  end
  if not d.hasId and redis.call('HEXISTS', d.record, 'of') == 0 then
    redis.call('DEL', d.record) -- nobody follows it, and it must not filter the next message with these bytes
    return 1
  end
  d.state, d.attempts, d.mark, d.owner = 'handled', d.attempts + (ran and 1 or 0), ran and '' or 'repeat', ''
  if not d.wasOpen then -- the lease is gone, and so is its count
    d.wasOpen, d.open = true, (d.open or 0) + 1
  end
  save(d, eventFields(d.record, d.events, event(ran and 'handled' or 'repeat', ran and d.attempts, d.queue)))
  return 1
end))
