#include <cuda_runtime.h>
#define T 256
#define I 16
__global__ void scan(const float* x, float* out, float* sums, int n){
  __shared__ float w[8];
  int t=threadIdx.x, lane=t&31, wid=t>>5, base=(blockIdx.x*T+t)*I;
  float v[I], s=0;
  for(int i=0;i<I;i++){ s+= base+i<n? x[base+i]:0.f; v[i]=s; }
  float inc=s;
  for(int o=1;o<32;o<<=1){ float y=__shfl_up_sync(~0u,inc,o); if(lane>=o) inc+=y; }
  if(lane==31) w[wid]=inc;
  __syncthreads();
  float off=0; for(int i=0;i<wid;i++) off+=w[i];
  float ex=off+inc-s;
  for(int i=0;i<I;i++) if(base+i<n) out[base+i]=ex+v[i];
  if(t==T-1&&sums) sums[blockIdx.x]=off+inc;
}
__global__ void add(float* out,const float* sums,int n){ int i=blockIdx.x*256+threadIdx.x; if(i<n&&i>=T*I) out[i]+=sums[i/(T*I)-1]; }
extern "C" void solve(const float* x, float* out, int N){
  int b=(N+T*I-1)/(T*I); float *s,*s2; cudaMalloc(&s,b*4); cudaMalloc(&s2,b*4);
  scan<<<b,T>>>(x,out,s,N); scan<<<1,T>>>(s,s2,nullptr,b); add<<<(N+255)/256,256>>>(out,s2,N);
  cudaFree(s); cudaFree(s2);
}
