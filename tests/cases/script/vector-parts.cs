class VectorParts : Script {
  public float4[] corners = new float4[3];

  [Kernel(1)] void Fill(uint i) {
    corners[i] = float4(float3.zero, 1);
    corners[i + 1] = float4(2, float2.zero, 3);
    corners[i + 2] = float4(float2.zero, 5, 7).wzyx;
  }

  void Start() => Dispatch(Fill, 1);
}
