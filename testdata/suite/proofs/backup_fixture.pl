# Makes three dated backups in the scratch folder. The oldest is on hold.
use Prune;
my %manifests = ('2024-09-30' => "hold=yes\n", '2024-10-02' => "owner=Ops\n", '2025-01-01' => "owner=Ops\n");
for my $day (keys %manifests) {
    mkdir "$ARGV[0]/$day" or die $!;
    open my $out, '>', "$ARGV[0]/$day/manifest" or die $!;
    print $out $manifests{$day};
}
1;
