-- Reads one hash.
-- Arguments: its kind (a name in keys), its name
-- Returns:   {fields}

-- include: redis/hash

local kind, name = take(2)
return { readHash(kind, name) }
