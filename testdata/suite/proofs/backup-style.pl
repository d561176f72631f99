use FindBin;
require "$FindBin::Bin/backup_fixture.pl";
die "disproved" if grep { /2024-09-30/ } Prune::candidates($ARGV[0], 1);
