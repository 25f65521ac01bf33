-- What only the lines know of a keyed message: the id that it waits for, in the outbox (blockedBy) and at each queue
-- (b:<queue>).

local function addBlockers(id, fields, line)
  local function add(field, first)
    if first and first ~= id then
      table.insert(fields, field)
      table.insert(fields, first)
    end
  end
  for i = 1, #fields, 2 do
    local queue, value = fields[i]:match('^d:(.*)'), fields[i + 1]
    if fields[i] == 'state' and value == 'pending' then
      add('blockedBy', redis.call('LINDEX', keys.sendLine(line), 0))
    elseif queue and not (value:find('^handled') or value:find('^discarded') or value:find('^dead') or value:find('^lost')) then
      local first = redis.call('LINDEX', keys.queueLine(line, queue), 0)
      add('b:' .. queue, first and (redis.call('HGET', keys.waiting(first), 'gap')
        or redis.call('HGET', keys.waiting(first), 'shownId')))
    end
  end
end
