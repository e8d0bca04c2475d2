#include "tests/fuzz/nbt_seed.h"

static const char *seed(void)
{
    return "{'MinecraftDataVersion':2586,'Regions':{'a':{'Position':{'x':1,'y':0,'z':0},'Size':{'x':-2,'y':2,'z':3},"
           "'BlockStatePalette':[{'Name':'air'},{'Name':'chest','Properties':{'facing':'east'}}],'BlockStates':[1092],"
           "'TileEntities':[{'x':1,'y':0,'z':0,'Items':[{'n':1.5}]}]}},"
           "'nbt_types':{'Regions':{'a':{'BlockStates':'long[]'}}}}";
}
