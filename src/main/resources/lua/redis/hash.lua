-- Reads a hash, and adds what lies in other keys: to a message's record what it waits for, and as run:<queue> the JSON of
-- the record of its latest run there if it was sent again; to a block, how many wait behind it.

-- include: order/blockers

local function jsonOf(hash)
  local fields, all = redis.call('HGETALL', hash), {}
  for i = 1, #fields, 2 do
    all[fields[i]] = fields[i + 1]
  end
  return cjson.encode(all)
end

local function readHash(kind, name)
  local fields = redis.call('HGETALL', keys[kind](name))
  for i = 1, #fields, 2 do
    if fields[i] == 'line' and kind == 'record' then
      addBlockers(name, fields, fields[i + 1])
    elseif kind == 'record' and fields[i]:find('^a:') then
      table.insert(fields, 'run:' .. fields[i]:sub(3))
      table.insert(fields, jsonOf(keys.foreignRecord(fields[i + 1])))
    elseif fields[i] == 'line' and kind == 'block' then
      local line, queue = fields[i + 1], redis.call('HGET', keys.block(name), 'queue')
      local length = redis.call('LLEN', queue == '' and keys.sendLine(line) or keys.queueLine(line, queue))
      table.insert(fields, 'waiting')
      table.insert(fields, tostring(length - 1 + redis.call('HEXISTS', keys.block(name), 'gap'))) -- a gap is not in the line
    end
  end
  return fields
end
