-- scheduled -> pending, for those whose time has come.
-- Arguments: most to move
-- Returns:   {how many were moved}

-- include: redis/record
-- include: outbox/states

local count = take(1)
local members = redis.call('ZRANGEBYLEX', keys.scheduled, '-', '(' .. position(now + 1, ''), 'LIMIT', 0, count)
for _, member in ipairs(members) do
  local since, id = member:match('^(%d+):(.*)$')
  leave(id, 'scheduled', since)
  enter(id, 'pending', since)
  makeDue(id, since)
  addEvent(keys.record(id), 'due')
end
return { #members }
