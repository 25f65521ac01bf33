-- Takes a message out of its line: it is handled, or a dead letter that is to be skipped.

-- include: order/queue-line

-- Returns 1, or 0 when the turn has passed to another.
local function finishTurn(fingerprint, owner)
  local turnOwner, shownId, record, queue =
    unpack(redis.call('HMGET', keys.waiting(fingerprint), 'owner', 'shownId', 'record', 'queue'))
  if turnOwner ~= owner then
    return 0
  end
  -- A message with no id had one only for its stay in the line. Its replay gets another, and never ends this record.
  local letter = shownId == '' and redis.call('HGET', prefix .. record, 'l:' .. queue)
  if letter then
    redis.call('HSET', keys.letter(letter), 'hasId', 0)
    redis.call('PEXPIRE', prefix .. record, retention)
  end
  leaveQueueLine(fingerprint)
  return 1
end
