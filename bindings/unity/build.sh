# Builds the C# layer with its tests, for Mono and for .NET. Source it after common.sh.
# shellcheck shell=bash disable=SC2154

need mcs mono-mcs mono-runtime
if ! command -v dotnet >/dev/null; then
  [[ -d $out/dotnet ]] ||
    micromamba create --yes --quiet -p "$out/dotnet" -c conda-forge dotnet-sdk=10
  export DOTNET_ROOT=$out/dotnet/lib/dotnet
  PATH=$DOTNET_ROOT:$PATH
fi
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true DOTNET_GENERATE_ASPNET_CERTIFICATE=false

unity=$root/bindings/unity
mkdir -p "$out/csharp"
mcs -langversion:7.2 -unsafe -optimize -warnaserror -codepage:utf8 -out:"$out/csharp/mono.exe" \
  "$unity"/Package/{Core,Runtime,Samples~/*}/*.cs "$unity"/Tests/*.cs
dotnet build "$unity/Tests" --configuration Release --artifacts-path "$out/csharp" \
  --disable-build-servers --verbosity quiet

on_mono() { mono "$out/csharp/mono.exe" "$@"; }
on_dotnet() { dotnet "$out/csharp/bin/Tests/release/Tests.dll" "$@"; }
