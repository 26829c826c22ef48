// Lua scripts that define event types and handle them. A script is then reloaded, and one of its
// types has gained a field.
#include <lauxlib.h>
#include <lualib.h>
#include <weft/weft.h>

enum { MOST_FIELDS = 16, MOST_TYPES = 64 };

static weft_bus *bus;
static lua_State *lua;
static const weft_type *defined[MOST_TYPES]; // By the script that is loaded.
static size_t defined_count;

static const weft_type *check_type(lua_State *state) {
    const weft_type *type = weft_bus_find_type(bus, luaL_checkstring(state, 1));
    for (size_t i = 0; i < defined_count; i++)
        if (defined[i] == type) return type;
    luaL_argerror(state, 1, "no script has defined this type");
    return NULL;
}

// define(name, field...): every field is a number.
static int define(lua_State *state) {
    weft_field fields[MOST_FIELDS + 1] = {{0}};
    uint32_t count = (uint32_t)lua_gettop(state) - 1;
    luaL_argcheck(state, count <= MOST_FIELDS && defined_count < MOST_TYPES, 1,
                  "too many fields or types");
    for (uint32_t i = 0; i < count; i++)
        fields[i] = (weft_field){luaL_checkstring(state, (int)i + 2), WEFT_F64, 8 * i, 8};
    weft_type type = {
        .name = luaL_checkstring(state, 1), .size = 8 * (size_t)count, .fields = fields};
    luaL_argcheck(state, weft_bus_register(bus, &type, type.size, 0) == WEFT_OK, 1,
                  "it was refused");
    defined[defined_count++] = weft_bus_find_type(bus, type.name);
    return 0;
}

// publish(name, {field = value})
static int publish(lua_State *state) {
    const weft_type *type = check_type(state);
    double values[MOST_FIELDS] = {0};
    luaL_checktype(state, 2, LUA_TTABLE);
    for (size_t i = 0; i < type->size / 8; i++, lua_pop(state, 1)) {
        lua_getfield(state, 2, type->fields[i].name);
        values[i] = lua_tonumber(state, -1);
    }
    lua_pushboolean(state,
                    weft_writer_publish(weft_bus_writer(bus), type, values, type->size) == WEFT_OK);
    return 1;
}

// This runs under lua_pcall, since an error must not jump out of a handler.
static int call_function(lua_State *state) {
    const weft_event *event = lua_touserdata(state, 2);
    const weft_type *type = weft_event_type(bus, event);
    const double *values = weft_event_payload(event, NULL);
    lua_settop(state, 1);
    lua_newtable(state);
    for (size_t i = 0; i < type->size / 8; i++) {
        lua_pushnumber(state, values[i]);
        lua_setfield(state, 2, type->fields[i].name);
    }
    lua_call(state, 1, 0);
    return 0;
}

static weft_verdict handle(const weft_event *event, weft_writer *writer, void *reference) {
    (void)writer;
    lua_pushcfunction(lua, call_function);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, (intptr_t)reference);
    lua_pushlightuserdata(lua, (void *)event);
    if (lua_pcall(lua, 2, 0, 0) == LUA_OK) return WEFT_HANDLED;
    fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    lua_pop(lua, 1);
    return WEFT_IGNORED;
}

static void let_go(void *reference) {
    luaL_unref(lua, LUA_REGISTRYINDEX, (int)(intptr_t)reference);
}

// on(name, function)
static int on(lua_State *state) {
    const weft_type *type = check_type(state);
    luaL_checktype(state, 2, LUA_TFUNCTION);
    void *reference = (void *)(intptr_t)luaL_ref(state, LUA_REGISTRYINDEX);
    weft_subscription_desc desc = {.handler = handle, .user = reference, .on_end = let_go};
    if (weft_bus_subscribe(bus, type, &desc) != WEFT_OK) let_go(reference);
    return 0;
}

// Taking the old script's types off the bus ends its subscriptions, and discards their events.
static bool load(const char *script) {
    while (defined_count) weft_bus_unregister(bus, defined[--defined_count]);
    if (luaL_dostring(lua, script) == LUA_OK) return true;
    fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    return false;
}

static const char FIRST[] = "health = 100\n"
                            "define('Damage', 'amount')\n"
                            "on('Damage', function(hit) health = health - hit.amount end)\n"
                            "publish('Damage', {amount = 10})";
static const char SECOND[] =
    "define('Damage', 'amount', 'times')\n"
    "on('Damage', function(hit) health = health - hit.amount * hit.times end)\n"
    "publish('Damage', {amount = 10, times = 3})";

int main(void) {
    lua = luaL_newstate();
    if (!lua || weft_bus_create(NULL, &bus)) return 1;
    luaL_openlibs(lua);
    lua_register(lua, "define", define);
    lua_register(lua, "publish", publish);
    lua_register(lua, "on", on);

    bool loaded = load(FIRST);
    weft_end_frame(bus, 0);
    loaded =
        loaded && luaL_dostring(lua, "publish('Damage', {amount = 99})") == LUA_OK && load(SECOND);
    weft_report report = weft_end_frame(bus, 0);
    lua_getglobal(lua, "health");
    double health = lua_tonumber(lua, -1);
    printf("health %g, with %d event discarded by the reload\n", health, (int)report.discarded);

    weft_bus_destroy(bus); // First, since that lets go of the handlers.
    lua_close(lua);
    return !loaded || health != 60 || report.discarded != 1;
}
