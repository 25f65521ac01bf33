-- Reads one hash.
-- Arguments: its kind (a name in keys), its name
-- Returns:   {fields}

local kind, name = take(2)
return { redis.call('HGETALL', keys[kind](name)) }
