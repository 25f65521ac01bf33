-- delayed -> dead, when the broker will not take the copy for the retry queue.
-- Item:   id, stamp, digest, fingerprint, queue, error
-- Result: 1, or 0 when it is no longer delayed

-- include: store/tally
-- include: store/record
-- include: inbox/delivery

return withTallies(forEachItem(6, function(id, stamp, digest, fingerprint, queue, error)
  local d = load(id, stamp, digest, fingerprint, queue)
  if d.state ~= 'delayed' or d.owner ~= '' then
    return 0
  end
  d.state = 'dead'
  addEvent(d.record, 'dead', d.attempts, queue, error)
  tally('dead')
  save(d)
  return 1
end))
