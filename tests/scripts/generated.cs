// Written by the generator in engine/service/tests/backends/generated.rs, from seed 0.
public class Generated : Script {
struct Cell {
public int n; public int3 v; public bool p; public uint u; public float f;
public void Mix(int by) { n += by; v.y ^= n; p = !p; }
public int Hash() => n + dot(v, int3(3, 5, 7)) + (p ? 23 : 0) + (int)u * 29 + (int)(f * 4);
}
Cell[] cells = new Cell[16];
int[] onDevice = new int[16], onHost = new int[16];
static int Z(int x) => x == 0 ? 3 : x;
static uint Z(uint x) => x == 0 ? 3u : x;
static float Small(float x) => clamp(floor(x * 4), -400f, 400f) * 0.25f;
int M0(uint me, int a, ref int shared) {
int b = shared + 3; uint u = me * 2654435761u; float f = me; bool p = a > 4; int3 v = int3(a, b, 9); Cell s = cells[me];
{ int k1 = 0; do {
{ int k2 = 0; do {
cells[me].f = (floor((floor((Small(s.f+s.f))))));
cells[me].f = (Small(16f+(Small(((float)(b%100))-((s.f=16f))))));
s.v[(uint)(((u*=((u/Z(cells[me].u)))))) % 3] -= (((s.n ^ (clamp(((33%Z(v.y))),(((-1)*(a ^ cells[me].n))),((s.v.z|s.v.z)))))-(min(((int.MaxValue)switch{0=>shared,>7=>31,_=>s.n}),((v).y)))));
} while (++k2 < 3 && ((((p=cells[me].p))==(all(s.v!=int3(0,1,-2)))))); }
} while (++k1 < 3 && p); }
cells[me].v.x -= ((s.v[(uint)(((u+(u ^ cells[me].u)))) % 3]=((false?((cells[me].n%Z(shared))):(((shared ^ shared)>>b))))));
for (int k1 = 0; k1 < 3 && (k1 == 0 || ((((v.y>=a))&((u==u))))); k1++) {
cells[me].n -= b;
if (((s.p=((f<=cells[me].f))))) continue;
cells[me]=s;
}
if (((((uint)(a^shared))==((s.u/Z(5u))))) && a % 3 == 0) return b;
v.yz+=(s.v).zz;
return a + 3 * b + 5 * (int)u + (int)(f * 28) + (p ? 11 : 0) + dot(v, int3(13, 17, 19)) + s.Hash();
}
int M1(uint me, int a, ref int shared) {
int b = shared + 3; uint u = me * 2654435761u; float f = me; bool p = a > 4; int3 v = int3(a, b, 9); Cell s = cells[me];
v.y = ((-(s.n ^ ((((--a))/Z(((shared%Z(cells[me].v.x)))))))));
if (((((p&p))?((false^true)):((cells[me].p||false))))) {
for (int k1 = 0; k1 < 3 && (k1 == 0 || (any(((false?int3(int.MaxValue,5,int.MinValue):cells[me].v))>((s.v).zxy)))); k1++) {
cells[me].u = u;
v[(uint)(32u) % 3] = (dot((((int3(v.y,1,s.v.z))&(int3(a,a,33)))),((((p&false))?((-v)):(max(cells[me].v,v))))));
b = (((v.y ^ (M0(me, ((b)switch{0=>cells[me].v.x,>7=>cells[me].n,_=>shared}), ref a)))>>b));
}
s.v[(uint)(((cells[me].u*=0x80000000u))) % 3] = ((int)((cells[me].f=(round(f)))));
}
switch (((((M0(me, a, ref s.n))/Z(((false?int.MaxValue:int.MaxValue))))) ^ b) & 3) {
case 0: case 2:
v.y = (abs((v.y ^ (((s.v.z ^ ((s.n+=1)))>>(dot(v,cells[me].v)))))));
if ((((dot(s.v,int3(0,1,-2)))<((s.v.z=(-1)))))) {
cells[me].n -= 0;
} else if ((all(cells[me].v!=(max(v,int3(0,1,-2)))))) {
s.Mix(((--v[(uint)(s.u) % 3])));
v = (max((int3((abs((v.y ^ 7))),s.n,s.v.z)),((-((s.v+v))))));
u = ((((((uint)(a^33))%Z(((++s.u)))))^((uint)(a^((s.v.z)switch{0=>a,>7=>b,_=>s.n})))));
} else {
cells[me].Mix(((v[(uint)(cells[me].u) % 3]=(clamp(a,a,a)))));
cells[me].n -= (((((a ^ ((int)(uint)(u^cells[me].u)))>>((shared=shared))))*(cells[me].v.x ^ ((int)((float)(a%100))))));
v.yz+=((max(((s.v).zxy),((cells[me].v>>cells[me].v.x))))).zz;
}
break;
default:
f = (floor((abs(((cells[me].f=cells[me].f))))));
break;
}
switch (((shared++) ^ b) & 3) {
case 0: case 2:
f = ((float)(((shared=b))%100));
break;
default:
switch (((a) ^ b) & 3) {
case 0: case 2:
s.v[(uint)(((s.u%Z(0u)))) % 3] -= (((abs((cells[me].v.x ^ (((cells[me].v.x ^ (-1))<<b)))))+(v.y ^ (((a))switch{0=>((v.y*(b ^ a))),>7=>(abs((v.y ^ s.n))),_=>((~cells[me].v.x))}))));
u = ((((((1u&s.u))+(cells[me].u ^ ((uint.MaxValue&u)))))&(((cells[me].u ^ ((s.u=u)))-((s.u*(cells[me].u ^ u)))))));
v = v;
break;
default:
p = ((((cells[me].u>((cells[me].u%Z(u)))))^((32u>((cells[me].u/Z(u)))))));
cells[me]=s;
break;
}
break;
}
b = ((cells[me].v.x+=(min((((cells[me].v.x ^ a)>>cells[me].n)),(abs((cells[me].v.x ^ 0)))))));
if ((all(((s.v+s.v))!=((-v)))) && a % 3 == 0) return b;
return a + 3 * b + 5 * (int)u + (int)(f * 28) + (p ? 11 : 0) + dot(v, int3(13, 17, 19)) + s.Hash();
}
int M2(uint me, int a, ref int shared) {
int b = shared + 3; uint u = me * 2654435761u; float f = me; bool p = a > 4; int3 v = int3(a, b, 9); Cell s = cells[me];
v.yz+=(((((p==s.p))?(int3(33,v.y,31)):(max(s.v,v))))).zz;
if (p) {
s=cells[me];
{ int k1 = 0; do {
v = (((int3(((s.v.z^b)),a,7))&(((int3((s.v).yz,v.y))+((-int3(0,1,-2)))))));
} while (++k1 < 3 && ((((cells[me].u=cells[me].u))>((~u))))); }
}
cells[me].u = ((~((((cells[me].u=32u))+(cells[me].u ^ ((s.p?cells[me].u:uint.MaxValue)))))));
{ int k1 = 0; do {
u = ((((u=(max(u,s.u))))%Z(((s.u=((cells[me].u=u)))))));
} while (++k1 < 3 && ((cells[me].p==((true==p))))); }
return a + 3 * b + 5 * (int)u + (int)(f * 28) + (p ? 11 : 0) + dot(v, int3(13, 17, 19)) + s.Hash();
}
int M3(uint me, int a, ref int shared) {
int b = shared + 3; uint u = me * 2654435761u; float f = me; bool p = a > 4; int3 v = int3(a, b, 9); Cell s = cells[me];
switch ((((int)((-f))) ^ b) & 3) {
case 0: case 2:
if (((((u>0u))&(((-3f)<=cells[me].f)))) && a % 3 == 0) return b;
for (int k1 = 0; k1 < 3 && (k1 == 0 || ((((p&p))==((p^cells[me].p))))); k1++) {
a = (min((((abs((shared ^ v.y)))%Z((min(int.MaxValue,1))))),((((s.v.z/Z(a)))*(cells[me].n ^ ((a=s.n)))))));
v = ((((((s.v+int3(0,1,-2)))+(int3(cells[me].v.x,shared,31))))*cells[me].n));
}
{ int k1 = 0; do {
s.p = ((((((int)f)>=a))?true:((s.p=((0x80000000u==5u))))));
} while (++k1 < 3 && (any((max(s.v,cells[me].v))>(max(v,s.v))))); }
break;
default:
cells[me].p = false;
cells[me].Mix((((b ^ ((--s.n)))>>(((cells[me].v.x ^ shared)>>s.n)))));
break;
}
if (((((s.p&cells[me].p))&((0u>1u))))) {
s.f = (round((Small((floor(cells[me].f))+((true?f:s.f))))));
cells[me]=s;
} else if (p) {
if (((cells[me].p=((a>=s.v.z))))) {
v.y = (((s.n ^ (((s.n ^ (dot(int3(0,1,-2),cells[me].v)))<<((s.v).y))))-31));
s.u = ((((uint)countbits(((s.u+(cells[me].u ^ cells[me].u)))))^(((s.u ^ ((s.u=s.u)))<<((cells[me].n*(a ^ shared)))))));
}
} else {
v = ((-(int3((M1(me, shared, ref a)),((0^b)),(abs((a ^ s.v.z)))))));
}
for (int k1 = 0; k1 < 3 && (k1 == 0 || ((((false&&cells[me].p))&((p||cells[me].p))))); k1++) {
for (int k2 = 0; k2 < 3 && (k2 == 0 || ((p=((true&&cells[me].p))))); k2++) {
s.u = ((((~((uint)(a^s.n))))&(max((max(u,s.u)),(reversebits(u))))));
s.Mix((((int3(shared,shared,cells[me].v.x))).y));
cells[me].v[(uint)((((u ^ 0u)<<((s.p?33:cells[me].n))))) % 3] -= int.MaxValue;
}
if (((shared<((s.n+=shared))))) {
u = (((s.u ^ ((((s.u*=u))^((s.u=u)))))>>((((v.y*(shared ^ a)))%Z(((s.n)switch{0=>33,>7=>cells[me].v.x,_=>v.y}))))));
s.v = (int3(((max((max(int3(0,1,-2),int3(int.MaxValue,5,int.MinValue))),((v+cells[me].v))))).yz,((int)((cells[me].f=cells[me].f)))));
} else if ((((all(s.v!=s.v))&&((cells[me].p==cells[me].p))))) {
s.f = ((-(min(((-f)),((-0.25f))))));
s.u = (((u ^ ((uint)countbits(((cells[me].u&s.u)))))<<(dot(((s.v=v)),(max(s.v,int3(int.MaxValue,5,int.MinValue)))))));
} else {
cells[me].Mix((clamp(((int)(uint)(u^u)),((int)(uint)(u^5u)),((cells[me].n*(shared ^ s.n))))));
b -= ((int)((float)(((b^s.n))%100)));
v = ((((cells[me].v).zxy)).zxy);
}
}
a = (((v.y ^ a)-((((v).y)^(min(s.n,31))))));
cells[me].p = ((cells[me].p=((((!s.p))==((p||cells[me].p))))));
switch (((abs((v.y ^ ((s.v.z^shared))))) ^ b) & 3) {
case 0: case 2:
cells[me].f = (Small((((all(int3(int.MaxValue,5,int.MinValue)!=s.v))?((float)(0%100)):(round(0.25f))))*((-(Small(f-s.f))))));
u = ((u*=((cells[me].u*=(((s.u ^ s.u)>>cells[me].v.x))))));
cells[me].v = (((max(((int3(int.MaxValue,5,int.MinValue)+int3(0,1,-2))),(int3(7,shared,0))))).zxy);
break;
default:
if ((((any(cells[me].v>s.v))?p:(any(s.v>int3(int.MaxValue,5,int.MinValue)))))) {
cells[me].v = (((((max(int3(0,1,-2),cells[me].v))&((cells[me].v+cells[me].v))))*((((s.p?v.y:a))^((cells[me].p?cells[me].v.x:int.MinValue))))));
if ((((((shared ^ shared)<<shared))<(((-1))switch{0=>v.y,>7=>cells[me].n,_=>v.y}))) && a % 3 == 0) return b;
v.y = (((abs((s.n ^ (abs((b ^ v.y))))))*(cells[me].v.x ^ ((((true||cells[me].p))?cells[me].v.x:((s.n+=31)))))));
}
s.n = (abs((b ^ (((shared ^ ((a/Z(s.n))))<<((s.v.z=shared)))))));
if (((((s.n<s.n))^(all(int3(int.MaxValue,5,int.MinValue)!=v))))) {
u = ((((u=((s.u*=u))))/Z((((reversebits(cells[me].u))+(cells[me].u ^ ((cells[me].u*=s.u))))))));
}
break;
}
return a + 3 * b + 5 * (int)u + (int)(f * 28) + (p ? 11 : 0) + dot(v, int3(13, 17, 19)) + s.Hash();
}
int All(uint me) { int x = (int)me, hash = 0; hash = hash * 31 + M0(me, (int)me - 3, ref x); hash = hash * 31 + M1(me, (int)me - 3, ref x); hash = hash * 31 + M2(me, (int)me - 3, ref x); hash = hash * 31 + M3(me, (int)me - 3, ref x); return hash + x + cells[me].Hash(); }
[Kernel(8)] void Run(uint i) => onDevice[i] = All(i);
void Start() {
for (uint i = 0; i < 16; i++) onHost[i] = All(i);
cells = new Cell[16];
Dispatch(Run, 16);
for (int i = 0; i < 16; i++) Assert(onHost[i] == onDevice[i]);
}
}
