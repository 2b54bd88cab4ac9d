// Whether an IP address is out on the internet, by IANA's registries of special addresses.
import { BlockList, isIPv4 } from 'node:net'
import { networkInterfaces } from 'node:os'

function rangesOf(family: 'ipv4' | 'ipv6', written: string): (address: string) => boolean {
  const list = new BlockList()
  for (const range of written.split(/\s+/)) {
    const [start = '', bits] = range.split('/')
    list.addSubnet(start, Number(bits), family)
  }
  return (address) => list.check(address, family)
}

const isSpecialV4 = rangesOf(
  'ipv4',
  `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24
   192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3`,
)
/** Mapped and translated IPv4 addresses lie outside this range. */
const isGlobalV6 = rangesOf('ipv6', '2000::/3')
const isSpecialV6 = rangesOf('ipv6', '2001::/23 2001:db8::/32 2002::/16 3fff::/20')

/** `address` is as a resolver spells it. This machine's own do not count, even where they are public. */
export function isPublic(address: string): boolean {
  if (isIPv4(address) ? isSpecialV4(address) : !isGlobalV6(address) || isSpecialV6(address)) return false
  return !Object.values(networkInterfaces()).some((own) => own?.some((one) => one.address === address))
}
