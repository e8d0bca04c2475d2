#include "tests/fuzz/nbt_seed.h"

static const char *seed(void)
{
    return "{'Width':2,'Height':2,'Length':2,'Blocks':[26,53,85,64,55,1,0,64],'Data':[0,1,0,2,3,0,0,8],"
           "'AddBlocks':[0,0,1,0],'SchematicaMapping':{'mod:ore':257},'BlockIDs':{'55':'minecraft:skull'},"
           "'TileEntities':[{'x':0,'y':0,'z':0,'id':'Bed','color':3,'Item':'minecraft:sapling','Data':1}],"
           "'nbt_types':{'Blocks':'byte[]','Data':'byte[]','AddBlocks':'byte[]'}}";
}
