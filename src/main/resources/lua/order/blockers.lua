-- Reads a hash, and adds what only the lines know: to a keyed message's record the id that it waits for, in the outbox
-- (blockedBy) and at each queue (b:<queue>); to a block, how many wait behind it.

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

local function readHash(kind, name)
  local fields = redis.call('HGETALL', keys[kind](name))
  for i = 1, #fields, 2 do
    if fields[i] == 'line' and kind == 'record' then
      addBlockers(name, fields, fields[i + 1])
    elseif fields[i] == 'line' and kind == 'block' then
      local line, queue = fields[i + 1], redis.call('HGET', keys.block(name), 'queue')
      local length = redis.call('LLEN', queue == '' and keys.sendLine(line) or keys.queueLine(line, queue))
      table.insert(fields, 'waiting')
      table.insert(fields, tostring(length - 1 + redis.call('HEXISTS', keys.block(name), 'gap'))) -- a gap is not in the line
    end
  end
  return fields
end
